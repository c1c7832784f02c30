# Start the SentinelDesk first, without its own agent. Then: docker compose -f container/compose.yaml up -d --build
name: warrant

services:
  warrant:
    build:
      context: ..
      dockerfile: container/Containerfile
      args:
        UID: ${DESKTOP_UID:-1000}
    restart: unless-stopped
    init: true
    # Time to record the end of a run. Without it, Podman 4.3 kills at once.
    stop_grace_period: 10s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Each is passed on only if it is set.
    environment: [ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENROUTER_API_KEY, OLLAMA_HOST]
    volumes:
      - sockets:/run/sentineldesk
      - home:/home/warrant

volumes:
  sockets:
    name: sentineldesk-run
    external: true
  home: {}
