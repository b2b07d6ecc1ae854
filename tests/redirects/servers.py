"""Debian's nginx and Apache on loopback, loaded with a map as its own header tells a user to."""

import socket
import subprocess
import time
from contextlib import contextmanager

NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log stderr warn; events {{}}
http {{
    access_log off;
    include {map};
    server {{
        listen 127.0.0.1:{port};
        if ($newsmap_target) {{ return 301 $newsmap_target; }}
        location / {{ return 404; }}
    }}
}}
"""
APACHE = """
LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule rewrite_module /usr/lib/apache2/modules/mod_rewrite.so
ServerName localhost
PidFile {folder}/pid
ErrorLog {folder}/error.log
DocumentRoot {folder}
<Directory />
    AllowOverride None
</Directory>
Listen 127.0.0.1:{port}
<VirtualHost 127.0.0.1:{port}>
    Include {map}
</VirtualHost>
"""


@contextmanager
def running(kind, map_file):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = map_file.with_name("server.conf")
    template = NGINX if kind == "nginx" else APACHE
    settings.write_text(template.format(folder=map_file.parent, map=map_file, port=port))
    program = (
        ["/usr/sbin/nginx", "-e", "stderr", "-c"] if kind == "nginx" else ["/usr/sbin/apache2", "-X", "-f"]
    )
    with subprocess.Popen([*program, settings], start_new_session=True) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, f"{kind} refused the map"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
