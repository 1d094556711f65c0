# docker compose -f docker/compose.yaml run --rm launch|test|window
x-mm: &mm
  image: mm
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  network_mode: none  # Loopback alone, so that no physical robot can hear a simulation.
  shm_size: 512mb  # for Fast DDS
  stop_signal: SIGINT
  stop_grace_period: 1m

services:
  launch:
    <<: *mm
    command: [ros2, launch, mm_experiments, experiment.launch.py, "ros2_control:=true"]
    volumes: ["../results:/ws/results"]
  test:
    <<: *mm
    profiles: [test]
    working_dir: /ws/src/mm
    environment: {MM_REQUIRE_ENGINES: "1"}
    command: [python3, -m, pytest, -n, auto]
  window:
    <<: *mm
    profiles: [window]
    command: [ros2, launch, mm_experiments, sim.launch.py, "robot:=demo", "gui:=true", "rviz:=true"]
    environment: {DISPLAY: "${DISPLAY:-:0}", QT_X11_NO_MITSHM: "1"}
    volumes: ["/tmp/.X11-unix:/tmp/.X11-unix:ro"]
