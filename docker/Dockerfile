# mm on ROS 2 Jazzy, with ros2_control and RViz. Build it from the checkout's root, or with compose.yaml.
FROM ros:jazzy
SHELL ["/bin/bash", "-c"]
WORKDIR /ws

# The manifests alone, so that a change to the sources does not install everything again.
COPY src/mm_control/package.xml manifests/mm_control/
COPY src/mm_description/package.xml manifests/mm_description/
COPY src/mm_dynamics/package.xml manifests/mm_dynamics/
COPY src/mm_experiments/package.xml manifests/mm_experiments/
COPY src/mm_gazebo/package.xml manifests/mm_gazebo/
COPY src/mm_mujoco/package.xml manifests/mm_mujoco/
COPY src/mm_terramechanics/package.xml manifests/mm_terramechanics/
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv \
    && rosdep update --rosdistro jazzy \
    && rosdep install -y --from-paths manifests --ignore-src --rosdistro jazzy \
       --skip-keys "python3-mujoco-pip python3-rosbags-pip" \
    && rm -r manifests /var/lib/apt/lists/*

# Ubuntu's Python libraries are too old, so these go on top. NumPy stays at 1, which Jazzy's messages are built for.
COPY pyproject.toml /tmp/
RUN python3 -m venv --system-site-packages /opt/mm \
    && python3 -c 'import tomllib; print(*tomllib.load(open("/tmp/pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
       >/tmp/requirements.txt \
    && /opt/mm/bin/pip install --no-cache-dir -r /tmp/requirements.txt "numpy<2" "pybind11>=2.12,<4" "pytest>=8" pytest-xdist
ENV PATH=/opt/mm/bin:$PATH

COPY . src/mm
RUN source /opt/ros/jazzy/setup.bash && python3 -m colcon build --base-paths src/mm/src && rm -r build log

ENV GZ_IP=127.0.0.1
ENTRYPOINT ["/bin/bash", "-c", "source /ws/install/setup.bash && export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST && exec \"$@\"", "--"]
CMD ["ros2", "launch", "mm_experiments", "experiment.launch.py"]
