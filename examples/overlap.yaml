team_name: login
teammates:
  - name: api
    exclusive_write: [src/api/**]
  - name: qa
    exclusive_write: ["**/*.test.ts"]
