// Gazebo's topics for Python, as Jazzy's Gazebo comes without its own bindings.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <pybind11/pybind11.h>

#include <deque>
#include <gz/transport/Node.hh>
#include <memory>
#include <mutex>

namespace mm {

/// Subscribes to one topic for as long as it exists, and keeps the latest messages.
class Listener {
 public:
  explicit Listener(const std::string& topic) {
    // A callback that is under way may outlive the subscription, so it shares the queue.
    const std::function<void(const Message&)> hear = [queue = queue_](const Message& message) {
      std::unique_ptr<Message> copy(message.New());
      copy->CopyFrom(message);
      const std::lock_guard lock(queue->mutex);
      if (queue->messages.size() == kDepth) queue->messages.pop_front();
      queue->messages.push_back(std::move(copy));
    };
    if (!node_.Subscribe(topic, hear)) throw std::invalid_argument("Gazebo refuses the topic " + topic);
  }

  /// Each as nested dictionaries, with strings as bytes and enumerations by name.
  pybind11::list take() {
    std::deque<std::unique_ptr<Message>> messages;
    {
      const std::lock_guard lock(queue_->mutex);
      messages.swap(queue_->messages);
    }
    pybind11::list taken;
    for (const auto& message : messages) taken.append(to_python(*message));
    return taken;
  }

 private:
  using Message = google::protobuf::Message;
  using Field = google::protobuf::FieldDescriptor;
  static constexpr std::size_t kDepth = 20;

  struct Queue {
    std::mutex mutex;
    std::deque<std::unique_ptr<Message>> messages;
  };

  static pybind11::object to_python(const Message& message) {
    pybind11::dict fields;
    for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
      const Field* field = message.GetDescriptor()->field(i);
      fields[pybind11::str(std::string(field->name()))] =
          field->is_repeated() ? repeated(message, field) : single(message, field);
    }
    return fields;
  }

  /// This and the next give None for the types that no sensor's data has.
  static pybind11::object single(const Message& message, const Field* field) {
    const auto& read = *message.GetReflection();
    switch (field->cpp_type()) {
      case Field::CPPTYPE_BOOL:
        return pybind11::bool_(read.GetBool(message, field));
      case Field::CPPTYPE_INT32:
        return pybind11::int_(read.GetInt32(message, field));
      case Field::CPPTYPE_UINT32:
        return pybind11::int_(read.GetUInt32(message, field));
      case Field::CPPTYPE_INT64:
        return pybind11::int_(read.GetInt64(message, field));
      case Field::CPPTYPE_DOUBLE:
        return pybind11::float_(read.GetDouble(message, field));
      case Field::CPPTYPE_STRING:
        return pybind11::bytes(read.GetString(message, field));
      case Field::CPPTYPE_ENUM:
        return pybind11::str(std::string(read.GetEnum(message, field)->name()));
      case Field::CPPTYPE_MESSAGE:
        return to_python(read.GetMessage(message, field));
      default:
        return pybind11::none();
    }
  }

  static pybind11::object repeated(const Message& message, const Field* field) {
    const auto& read = *message.GetReflection();
    const bool is_number = field->cpp_type() == Field::CPPTYPE_DOUBLE;
    if (!is_number && field->cpp_type() != Field::CPPTYPE_MESSAGE) return pybind11::none();
    pybind11::list items;
    for (int i = 0; i < read.FieldSize(message, field); ++i) {
      items.append(is_number ? pybind11::float_(read.GetRepeatedDouble(message, field, i))
                             : to_python(read.GetRepeatedMessage(message, field, i)));
    }
    return items;
  }

  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  gz::transport::Node node_;
};

}  // namespace mm
