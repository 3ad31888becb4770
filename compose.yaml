# Untested: this has never been run on a Docker engine. See docs/install.md.
# The volume is named after this, so a clone in another folder finds the same data.
name: paw

services:
  paw:
    build: .
    restart: unless-stopped
    # paw speaks plain HTTP, so only this machine gets the port. docs/remote.md opens it to others.
    ports: ["127.0.0.1:7297:7297"]
    volumes: ["home:/data"]
    # A stop drains for up to 25 s.
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  home:
