# A connector file. Only the `retry` section is read.
topic: orders
retry:
  initial-retry-delay: 500ms
  retry-delay-multiplier: 2
  max-retry-delay: 4s
  max-attempts: 6
  total-timeout: T30S
  initial-rpc-timeout: 2s
  rpc-timeout-multiplier: 1.5
  max-rpc-timeout: 6s
logging:
  level: info
