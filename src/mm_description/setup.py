"""For colcon. pip builds from the pyproject.toml at the root of the checkout."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "mm_description"

# A second copy under share/ is what `$(find mm_description)` leads to in ROS's own xacro.
shared = [
    (f"share/{file.parent}", [str(file)])
    for folder in ("robots", "xacro")
    for file in sorted(Path(NAME, folder).rglob("*"))
    if file.is_file() and file.suffix not in (".py", ".pyc")
]

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={NAME: ["**/*"]},
    exclude_package_data={NAME: ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *shared,
    ],
)
