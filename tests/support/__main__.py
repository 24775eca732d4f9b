"""`make stack`: docker-compose.yml's commands as plain processes, on throwaway servers."""

import signal
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support import mail, servers, stacks

signal.signal(signal.SIGTERM, signal.default_int_handler)
with (
    suppress(KeyboardInterrupt),
    tempfile.TemporaryDirectory(prefix="peerage-stack-") as folder,
    servers.postgres() as postgres,
    servers.rabbitmq() as rabbitmq,
    mail.server(Path(folder)) as mailbox,
    stacks.distributed(Path(folder), postgres, rabbitmq, smtp_url=mailbox.url) as stack,
):
    log = stack.daemons["gateway"].log.read_text().splitlines()
    print(*(line for line in log if "/join/" in line), sep="\n")
    print(f"The gateway is at {stack.url}, and the logs are in {folder}.")
    print("Its mail server passes nothing on, and saves each letter beside the logs.")
    own = {"operator_token": stacks.OPERATOR_TOKEN, "api_key": stack.new_key("local")}
    for name, value in (stack.settings | own | {"public_url": stack.url}).items():
        print(f"export PEERAGE_{name.upper()}={value}")
    print("Ctrl-C stops it all and discards its data.", flush=True)
    signal.pause()
