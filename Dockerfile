# Untested: this image has never been built or run on a Docker engine. See docs/install.md.

FROM node:24-bookworm AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm pack --pack-destination /tmp
# The same install from a tarball that .ci/check-install.mjs tries.
WORKDIR /opt/paw
RUN echo '{ "allowScripts": { "better-sqlite3": true } }' > package.json && npm install /tmp/paw-*.tgz
# A published port does not reach loopback. paw uses this config until its home has one, which starts as a copy of it.
RUN printf '\n[server]\nhost = "0.0.0.0"\n' >> node_modules/paw/paw.config.toml

FROM node:24-bookworm-slim
# git installs skills. tini reaps what MCP servers and commands leave behind.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data
COPY --from=build /opt/paw /opt/paw
ENV PAW_HOME=/data PATH=/opt/paw/node_modules/.bin:$PATH
USER node
WORKDIR /data
VOLUME /data
EXPOSE 7297
HEALTHCHECK --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7297/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# There is no sandbox in here, so exec and outside agents are off: bubblewrap needs user namespaces, which Docker forbids.
ENTRYPOINT ["tini", "--", "paw"]
CMD ["start"]
