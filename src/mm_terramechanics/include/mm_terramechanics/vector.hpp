// Three-vectors and rotations. They are our own so that the wheel builds with a compiler and nothing else.
#pragma once

#include <cmath>

namespace mm {

struct Vec3 {
  double x = 0, y = 0, z = 0;

  Vec3& operator+=(const Vec3& other) { return *this = {x + other.x, y + other.y, z + other.z}; }
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(double scale, const Vec3& a) { return {scale * a.x, scale * a.y, scale * a.z}; }
inline double dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double norm(const Vec3& a) { return std::sqrt(dot(a, a)); }
inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Stored by columns: for a rotation, the axes of the rotated frame.
struct Mat3 {
  Vec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};
};

inline Vec3 operator*(const Mat3& m, const Vec3& a) { return a.x * m.x + a.y * m.y + a.z * m.z; }
inline Mat3 operator*(const Mat3& m, const Mat3& n) { return {m * n.x, m * n.y, m * n.z}; }
inline Vec3 transposed_times(const Mat3& m, const Vec3& a) { return {dot(m.x, a), dot(m.y, a), dot(m.z, a)}; }

/// In the order of ROS messages.
struct Quaternion {
  double x = 0, y = 0, z = 0, w = 1;
};

inline Quaternion operator*(const Quaternion& a, const Quaternion& b) {
  const Vec3 u{a.x, a.y, a.z}, v{b.x, b.y, b.z};
  const Vec3 vector = a.w * v + b.w * u + cross(u, v);
  return {vector.x, vector.y, vector.z, a.w * b.w - dot(u, v)};
}

inline Quaternion turn_about(const Vec3& axis, double angle) {
  const Vec3 vector = std::sin(angle / 2) * axis;
  return {vector.x, vector.y, vector.z, std::cos(angle / 2)};
}

inline Mat3 to_matrix(const Quaternion& q) {
  return {{1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y)},
          {2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.w * q.x)},
          {2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), 1 - 2 * (q.x * q.x + q.y * q.y)}};
}

/// A force and a moment in world axes. Whoever holds one says which point the moment is about.
struct Wrench {
  Vec3 force, moment;

  /// Adds a wrench whose moment is about the point at `arm` from ours.
  void add(const Wrench& other, const Vec3& arm) {
    force += other.force;
    moment += other.moment + cross(arm, other.force);
  }
};

}  // namespace mm
