"""Sending mail. A refusal that is final differs from trouble that may pass."""

import logging
from smtplib import SMTPRecipientsRefused, SMTPResponseException

from django.core.mail import EmailMessage

logger = logging.getLogger(__name__)


def send(subject: str, body: str, address: str, *attachments: tuple[str, bytes, str]) -> int | None:
    """Return the server's code if it refused for good.

    Raises `OSError` where another try may work.
    """
    headers = {"Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(subject, body, to=[address], headers=headers, attachments=attachments).send()
    except (SMTPRecipientsRefused, SMTPResponseException) as error:
        if isinstance(error, SMTPRecipientsRefused):
            [(code, _)] = error.recipients.values()
        else:
            code = error.smtp_code
        if code < 500:  # RFC 5321, section 4.2.1: only a 5yz reply is permanent.
            raise
        logger.warning("The mail server refused a mail for good (%s)", code)
        return code
    return None
