"""Pretrained weights from the Hugging Face hub."""

from pathlib import Path


def downloaded(repository: str, file: str, save_as: str) -> Path:
    """`save_as` is the name to give the file in a folder, on a machine that cannot download."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # A file that is already here needs no request, and does not change between runs.
    if isinstance(cached := try_to_load_from_cache(repository, file), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, file))
    except Exception as error:
        raise ConnectionError(
            f"cannot download {repository} from the Hugging Face hub ({type(error).__name__}). "
            f"Save its {file}{f' as {save_as}' * (save_as != file)} in a folder, and name that "
            "folder with --weights."
        ) from error
