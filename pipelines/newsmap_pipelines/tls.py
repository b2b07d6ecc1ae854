"""The certificate authorities that newsmap trusts."""

import ssl

import certifi


def client_context() -> ssl.SSLContext:
    """Those of the system or of SSL_CERT_FILE, and certifi's, as some systems show Python none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 refuses private ones that browsers accept.
    return context
