"""Where the services are, and how to talk to them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from biocurate.errors import UsageError

DEFAULT_URLS = {
    "uniprot": "https://rest.uniprot.org",
    "ncbi": "https://eutils.ncbi.nlm.nih.gov/entrez/eutils",
    "europepmc": "https://www.ebi.ac.uk/europepmc/webservices/rest",
    "tcdb": "https://www.tcdb.org",
    "go": "https://current.geneontology.org/ontology",
    "uniprot_ftp": "https://ftp.uniprot.org/pub/databases/uniprot",
    "ebi_ftp": "https://ftp.ebi.ac.uk/pub/databases",
    "ncbi_ftp": "https://ftp.ncbi.nlm.nih.gov/pub",
}


@dataclass(frozen=True)
class Settings:
    urls: Mapping[str, str]
    timeout: float  # seconds of silence after which a request is given up
    retries: int
    email: str
    api_key: str = field(repr=False)


def url_variable(service: str) -> str:
    return f"BIOCURATE_{service.upper()}_URL"


def load_settings(project_urls: Mapping[str, str] | None = None) -> Settings:
    """Each setting from the environment, else from a project's file, else its default."""
    from_project = {
        service: url for service, url in (project_urls or {}).items() if not os.getenv(url_variable(service))
    }
    urls = {service: os.getenv(url_variable(service)) or url for service, url in DEFAULT_URLS.items()}
    urls = {service: url.rstrip("/") for service, url in (urls | from_project).items()}
    for service, url in urls.items():
        if not url.startswith(("http://", "https://")):
            raise UsageError(f"the address of {service} is {url!r}; it must start with https:// or http://")
    # Project folders are passed around, so their files may not decide who receives this user's key.
    trusted = "ncbi" not in from_project or urls["ncbi"] == DEFAULT_URLS["ncbi"]
    return Settings(
        urls,
        timeout=_number("BIOCURATE_TIMEOUT", 60, least=0.01),
        retries=int(_number("BIOCURATE_RETRIES", 5, least=0)),
        email=os.getenv("NCBI_EMAIL", "").strip() if trusted else "",
        api_key=os.getenv("NCBI_API_KEY", "").strip() if trusted else "",
    )


def _number(variable: str, default: float, least: float) -> float:
    text = os.getenv(variable)
    try:
        if not least <= (value := float(text or default)) <= 86_400:
            raise ValueError
    except ValueError:
        raise UsageError(f"{variable} is {text!r}; set it to a number from {least} to 86400") from None
    return value
