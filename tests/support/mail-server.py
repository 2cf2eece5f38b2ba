"""aiosmtpd on loopback. Prints its port, then each mail as Python's own parser reads it, as lines of JSON."""
import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

options = json.loads(sys.argv[1])
REFUSED = {"nobody": "550 5.1.1 No such user", "later": "451 4.7.1 Try again later"}


def tell(**fields):
    print(json.dumps(fields), flush=True)


class Handler:
    async def handle_RCPT(self, server, session, envelope, address, rcpt_options):
        refusal = REFUSED.get(address.split("@")[0])
        if not refusal:
            envelope.rcpt_tos.append(address)
        return refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        text, html = (mail.get_body((kind,)) for kind in ("plain", "html"))
        tell(
            mail={
                "recipients": envelope.rcpt_tos,
                "encrypted": server.transport.get_extra_info("ssl_object") is not None,
                "headers": {name.lower(): str(value) for name, value in mail.items()},
                "text": text.get_content().replace("\r\n", "\n"),
                "html": html and html.get_content().replace("\r\n", "\n"),
                "files": [
                    {"name": part.get_filename(), "content": part.get_content()}
                    for part in mail.iter_attachments()
                ],
            }
        )
        return "250 OK queued"


def authenticate(server, session, envelope, mechanism, login):
    tell(password=login.password.decode())
    return AuthResult(success=login.password.decode() == options.get("password"), handled=False)


async def main():
    context = None
    if "certificate" in options:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(options["certificate"]["file"], options["certificate"]["keyFile"])
    from_start = options.get("tlsFromStart")
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(
            Handler(),
            hostname="mail.test",
            # Postfix's default.
            data_size_limit=10_240_000,
            tls_context=None if from_start else context,
            authenticator=authenticate,
            auth_required="password" in options,
            auth_require_tls=False,
        ),
        "127.0.0.1",
        0,
        ssl=context if from_start else None,
    )
    tell(port=server.sockets[0].getsockname()[1])
    await server.serve_forever()


asyncio.run(main())
