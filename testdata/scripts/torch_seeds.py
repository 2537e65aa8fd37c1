"""Writes testdata/torch: checkpoints small enough for a fuzzer to start from."""

import torch
from texts import TESTDATA


def main() -> None:
    values = torch.arange(6.0).reshape(2, 3)
    state = {"whole": values, "view": values.t()[1:], "half": values.half()}
    (TESTDATA / "torch").mkdir(exist_ok=True)
    torch.save(state, TESTDATA / "torch" / "zip.bin")
    torch.save(state, TESTDATA / "torch" / "legacy.bin", _use_new_zipfile_serialization=False)


if __name__ == "__main__":
    main()
