"""For colcon. pip builds from the pyproject.toml at the root of the checkout."""

from glob import glob

from setuptools import find_packages, setup

NAME = "mm_experiments"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={NAME: ["**/*"]},
    exclude_package_data={NAME: ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/hook", ["resource/paths.dsv"]),
        (f"share/{NAME}/launch", sorted(glob("launch/*.launch.py"))),
    ],
    entry_points={"console_scripts": [f"mm = {NAME}.cli:main"]},
)
