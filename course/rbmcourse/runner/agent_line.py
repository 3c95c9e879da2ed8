"""The grader's line to the agent in a kernel.

Grading a notebook takes some two hundred requests to the agent. Sent as cells, they
would cost the kernel a fifth of its time. So one silent cell starts `agent.serve`,
which answers requests on a socket until the line is hung up. Only then can the kernel
run another cell.
"""

import base64
import json
import os
import pickle
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.blocking import BlockingKernelClient


class AgentLine:
    def __init__(self, client: BlockingKernelClient, scratch: Path) -> None:
        self._client = client
        self.socket = client.context.socket(zmq.ROUTER)
        address = "tcp://127.0.0.1:*" if os.name == "nt" else f"ipc://{scratch / 'a'}"
        self.socket.bind(address)
        self.serving = ""  # The id of the message that started `serve`, while it runs.

    def send(self, function: str, arguments: tuple[Any, ...]) -> None:
        request = pickle.dumps((function, arguments))
        if self.serving:
            self.socket.send_multipart([self.serving.encode(), request])
            return
        address = self.socket.get_string(zmq.LAST_ENDPOINT)
        agent = f"__import__('importlib').import_module('{__package__}.agent')"
        expression = f"{agent}.serve({address!r}, {base64.b64encode(request)!r})"
        self.serving = self._client.execute(
            "",
            silent=True,
            user_expressions={"agent": expression},
            allow_stdin=False,
            stop_on_error=False,
        )

    def receive(self) -> dict[str, Any]:
        """The answer, as {"result": ...}. It is empty if it came after hanging up."""
        sender, *_, answer = self.socket.recv_multipart()
        return json.loads(answer) if sender == self.serving.encode() else {}

    def hang_up(self) -> None:
        if self.serving:
            self.socket.send_multipart([self.serving.encode(), b""])
        self.serving = ""
