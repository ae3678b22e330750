"""A standalone Flink cluster that listens on loopback only, and its REST interface."""

import json
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from plan import SLOTS

HOST = "127.0.0.1"
REST_PORT = 18081
JAR = "job.jar"
JVM_FLAGS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
]
TIMEOUT_SECONDS = 120
COMMON = {
    "jobmanager.rpc.address": HOST,
    "jobmanager.bind-host": HOST,
    "taskmanager.host": HOST,
    "taskmanager.bind-host": HOST,
    "rest.address": HOST,
    "rest.bind-address": HOST,
    "rest.port": REST_PORT,
    "jobmanager.memory.process.size": "1g",
    "taskmanager.cpu.cores": SLOTS,
    "taskmanager.memory.framework.heap.size": "128m",
    "taskmanager.memory.framework.off-heap.size": "128m",
    "taskmanager.memory.task.heap.size": "26m",
    "taskmanager.memory.task.off-heap.size": "0m",
    "taskmanager.memory.managed.size": "230m",
    "taskmanager.memory.network.min": "64m",
    "taskmanager.memory.network.max": "64m",
    "taskmanager.memory.jvm-metaspace.size": "256m",
    "taskmanager.memory.jvm-overhead.min": "192m",
    "taskmanager.memory.jvm-overhead.max": "192m",
    "taskmanager.numberOfTaskSlots": SLOTS,
    "taskmanager.memory.segment-size": "4kb",
    "execution.buffer-timeout.interval": "10ms",
    "metrics.fetcher.update-interval": "500ms",
    "web.refresh-interval": "100ms",
}

Found = TypeVar("Found")


def wait_for(look: Callable[[], Found | None], every: float = 0.2) -> Found:
    deadline = time.time() + TIMEOUT_SECONDS
    while time.time() < deadline:
        with suppress(OSError):
            if found := look():
                return found
        time.sleep(every)
    raise TimeoutError("Flink did not get there; its logs are in the run's folder")


class Cluster:
    def __init__(self, home: Path, folder: Path, jar: Path, settings: dict[str, str]) -> None:
        self.home = home
        self.folder = folder
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        places = {
            "execution.checkpointing.dir": (folder / "checkpoints").as_uri(),
            "execution.checkpointing.savepoint-dir": (folder / "savepoints").as_uri(),
            "jobmanager.archive.fs.dir": (folder / "archive").as_uri(),
            "io.tmp.dirs": str(folder),
            "web.upload.dir": str(folder),
        }
        shutil.copytree(home / "conf", folder / "conf")
        lines = (f"{key}: {value}\n" for key, value in (COMMON | places | settings).items())
        (folder / "conf" / "config.yaml").write_text("".join(lines))
        (folder / "flink-web-upload").mkdir()
        shutil.copy(jar, folder / "flink-web-upload" / JAR)

    def start(self, workers: int) -> None:
        self.launch("coordinator", "448m", "entrypoint.StandaloneSessionClusterEntrypoint")
        wait_for(lambda: self.ask("overview"))
        for _ in range(workers):
            self.add_worker()
        wait_for(lambda: self.ask("overview")["taskmanagers"] == workers)

    def add_worker(self) -> None:
        name = f"worker-{len(self.processes) - 1}"
        identity = f"-Dtaskmanager.resource-id={name}"
        self.launch(name, "154m", "taskexecutor.TaskManagerRunner", identity)

    def launch(self, name: str, heap: str, main_class: str, *args: str) -> None:
        """Flink's scripts would first run several more JVMs, only to work out memory sizes."""
        conf = self.folder / "conf"
        java = ["java", f"-Xms{heap}", f"-Xmx{heap}", *JVM_FLAGS, "-cp", self.home / "lib" / "*"]
        java.append(f"-Dlog.file={self.folder / name}.log")
        java.append(f"-Dlog4j.configurationFile={conf / 'log4j-console.properties'}")
        command = [*java, f"org.apache.flink.runtime.{main_class}", "--configDir", conf, *args]
        with (self.folder / f"{name}.out").open("wb") as out:
            self.processes[name] = subprocess.Popen(command, stdout=out, stderr=out)

    def close(self) -> None:
        for process in self.processes.values():
            process.kill()
            process.wait()

    def ask(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        url = f"http://{HOST}:{REST_PORT}/{path}"
        request = urllib.request.Request(url, data, headers, method=method)
        with self.http.open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)
