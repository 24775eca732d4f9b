# One image for every service. Build it from the repository's root.
FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md ./
COPY shared shared
COPY services services
COPY src src
RUN python -m venv /opt/peerage && /opt/peerage/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/peerage peerage
COPY --from=build /opt/peerage /opt/peerage
ENV PATH=/opt/peerage/bin:$PATH
USER peerage
WORKDIR /var/lib/peerage
EXPOSE 8000
ENTRYPOINT ["peerage"]
