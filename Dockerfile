ARG BUILD_IMAGE=node:24-slim
ARG RUNTIME_IMAGE=node:24-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The bundle needs package.json only to be read as ES modules.
RUN npm run build && rm -r dist/types dist/keys.js && echo '{"type":"module"}' > dist/package.json

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="cfdns" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /build/dist /build/LICENSE /opt/cfdns/
ENV NODE_OPTIONS="--max-semi-space-size=4 --max-old-space-size=192"
# Numeric, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 8080 8081
ENTRYPOINT ["node", "/opt/cfdns/cfdns.js"]
CMD ["run"]
