"""Regenerate the two jar lock files for the Maven coordinates below. Requires Maven.

python scripts/pin_jars.py
"""

import hashlib
import subprocess
import tempfile
from pathlib import Path

SERVER_ARTIFACT = "org.neo4j:neo4j:2026.08.1"
BROWSER_ARTIFACT = "org.neo4j.client:neo4j-browser:5.24.0"
# The Parquet importer needs these, though Neo4j's pom lists them only for tests.
IMPORTER_ARTIFACTS = [
    "com.fasterxml.woodstox:woodstox-core:7.2.2",
    "org.codehaus.woodstox:stax2-api:4.3.0",
    "org.apache.commons:commons-collections4:4.6.0",
    "org.apache.hadoop.thirdparty:hadoop-shaded-guava:1.5.0",
]
# The oldest version that an external server may have.
OLDEST_SERVER_ARTIFACT = "org.neo4j:neo4j:5.26.4"
PROJECT_ROOT = Path(__file__).resolve().parent.parent


def format_coordinates(coordinates: str) -> str:
    """Return the pom elements for `coordinates`, which have the form `group:artifact:version`."""
    group, artifact, version = coordinates.split(":")
    return f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"


def build_pom(artifacts: list[str]) -> str:
    """Return the pom.xml of a project that depends on `artifacts`."""
    dependencies = "".join(f"<dependency>{format_coordinates(artifact)}</dependency>" for artifact in artifacts)
    return (
        f"<project><modelVersion>4.0.0</modelVersion>{format_coordinates('semlbd:jars:1')}"
        f"<dependencies>{dependencies}</dependencies></project>"
    )


def resolve_jars(artifacts: list[str]) -> list[str]:
    """Return each runtime jar of `artifacts` as `group:artifact:jar[:classifier]:version:scope:path`."""
    with tempfile.TemporaryDirectory() as project_directory:
        Path(project_directory, "pom.xml").write_text(build_pom(artifacts))
        options = ["-DincludeScope=runtime", "-DoutputFile=list", "-DoutputAbsoluteArtifactFilename=true"]
        subprocess.run(["mvn", "-q", "-B", "dependency:list", *options], cwd=project_directory, check=True)
        lines = Path(project_directory, "list").read_text().splitlines()
    return [line.split()[0] for line in lines if ":jar:" in line]


def write_lock_file(artifacts: list[str], lock_path: Path) -> None:
    """Write the coordinates and the SHA-256 digest of each runtime jar of `artifacts` to `lock_path`."""
    lines = []
    for jar in resolve_jars(artifacts):
        group, artifact, _, *classifier, version, _, jar_path = jar.split(":")
        coordinates = ":".join([group, artifact, version, *classifier])
        digest = hashlib.sha256(Path(jar_path).read_bytes()).hexdigest()
        lines.append(f"{coordinates} {digest}\n")
    lock_path.write_text("".join(sorted(lines)))


if __name__ == "__main__":
    write_lock_file([SERVER_ARTIFACT, BROWSER_ARTIFACT, *IMPORTER_ARTIFACTS], PROJECT_ROOT / "database" / "jars.lock")
    write_lock_file([OLDEST_SERVER_ARTIFACT], PROJECT_ROOT / "tests" / "release" / "oldest_neo4j.lock")
