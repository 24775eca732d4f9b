"""Workers on Postgres and RabbitMQ: 2,000 jobs under `faults`, or the `scaling` of two over one."""

import sys
import tempfile
import time
from pathlib import Path

from peerage.shared import synthetic
from tests.operations import faults
from tests.support import servers, stacks


def under_faults(scratch, postgres, rabbitmq):
    with stacks.distributed(scratch, postgres, rabbitmq, **faults.SETTINGS) as stack:
        both = {"postgres": postgres, "rabbitmq": rabbitmq}
        count = faults.run(stack, both, scratch, conferences=2000 // len(faults.JOBS), seed=1)
    print(f"2,000 jobs each gave the one undisturbed result, through {count} faults")


def seconds_to_embed(scratch, postgres, rabbitmq, twice):
    scratch.mkdir()
    with (
        stacks.distributed(scratch, postgres, rabbitmq, twice=twice) as stack,
        stack.client() as client,
    ):
        for seed, papers in enumerate((20, 100)):  # The first loads the encoder.
            conference = client.create_conference("Synthetic benchmark").id
            folder = synthetic.generate(papers, seed=seed).write(scratch / str(seed))
            client.import_folder(conference, folder, prepare=False).wait()
            started = time.perf_counter()
            client.score(conference, model="embedding").wait()
        return time.perf_counter() - started


def scaling(scratch, postgres, rabbitmq):
    one = seconds_to_embed(scratch / "one", postgres, rabbitmq, ())
    two = seconds_to_embed(scratch / "two", postgres, rabbitmq, ("scoring",))
    print(f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}×")


if __name__ == "__main__":
    benchmark = {"faults": under_faults, "scaling": scaling}[sys.argv[1]]
    with (
        tempfile.TemporaryDirectory() as name,
        servers.postgres() as postgres,
        servers.rabbitmq() as rabbitmq,
    ):
        benchmark(Path(name), postgres, rabbitmq)
