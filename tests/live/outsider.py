"""What a ROS user would write to talk to mm, with rclpy alone."""

import os
import resource
import signal
import subprocess
import sys
import time

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

PATIENCE = 90  # s. Only a hang gets there: no test is timed.


class Process(subprocess.Popen):
    def __init__(self, words, domain, log):
        self._log = log
        variables = os.environ | {"ROS_DOMAIN_ID": str(domain), "ROS_LOG_DIR": str(log.parent / "log")}
        variables["GZ_PARTITION"] = f"mm_test_{domain}"
        with log.open("w") as file:
            super().__init__(words, env=variables, cwd=log.parent, stdout=file, stderr=file, start_new_session=True)

    @property
    def said(self):
        return self._log.read_text()

    def limit_file_size(self, size):
        """Its writes beyond this fail, as on a full disk."""
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (size, size))

    def end(self, number=signal.SIGINT):
        self.send_signal(number)
        return self.wait(PATIENCE)


class Outsider:
    def __init__(self, domain, folder):
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        os.environ["ROS_LOG_DIR"] = str(folder / "log")
        self.domain, self._folder, self._processes, self._clients = domain, folder, [], {}
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("outsider", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                process.send_signal(signal.SIGCONT)
                process.end()
            print(process.said)
        self.node.destroy_node()
        self._context.shutdown()

    def mm(self, *arguments, ready="Ready"):
        """Starts the command, and waits for it to say `ready`."""
        return self.start(sys.executable, "-m", "mm_experiments", *arguments, ready=ready)

    def start(self, *words, ready=None):
        process = Process([*map(str, words)], self.domain, self._folder / f"{len(self._processes)}.log")
        self._processes.append(process)
        if ready:
            self.until(lambda: ready in process.said or process.poll() is not None)
            assert ready in process.said, process.said
        return process

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            self._executor.spin_once(timeout_sec=0.01)
        return value

    def exit_status(self, process):
        self.until(lambda: process.poll() is not None)
        return process.returncode

    def listen(self, topic, kind, latched=False, depth=1000, wait=True):
        """Returns the list that the messages go to."""
        heard = []
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        profile = QoSProfile(depth=depth, durability=durability)
        subscription = self.node.create_subscription(kind, topic, lambda message: heard.append(message), profile)
        self.until(lambda: not wait or subscription.get_publisher_count())
        return heard

    def publisher(self, topic, kind, profile=10):
        """Once it has been heard by someone."""
        publisher = self.node.create_publisher(kind, topic, profile)
        self.until(publisher.get_subscription_count)
        return publisher

    def repeat(self, publisher, message, period=0.05):
        return self.node.create_timer(period, lambda: publisher.publish(message))

    def request(self, service, kind, request):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.until(self._clients[service].service_is_ready)
        future = self._clients[service].call_async(request)
        self.until(future.done)
        return future.result()

    def call(self, service):
        return self.request(service, Trigger, Trigger.Request())

    def send(self, publisher, message):
        """Returns once every subscriber has it."""
        publisher.publish(message)
        assert publisher.wait_for_all_acked(rclpy.duration.Duration(seconds=PATIENCE))

    def step(self, heard, times=1, node="/mm_sim"):
        """Returns the message that `heard` gets for the last step."""
        now = [float(self.call(f"{node}/step").message) for _ in range(times)][-1]
        self.until(lambda: heard and abs(seconds(heard[-1]) - now) < 1e-6)
        return heard[-1]


def seconds(message):
    stamp = message.clock if hasattr(message, "clock") else message.header.stamp
    return stamp.sec + stamp.nanosec / 1e9


def twist(v=0.0, w=0.0, stamped=True):
    message = Twist()
    message.linear.x, message.angular.z = float(v), float(w)
    return TwistStamped(twist=message) if stamped else message
