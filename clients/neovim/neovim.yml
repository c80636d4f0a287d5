# What selene should know beyond Lua 5.1.
base: lua51
globals:
  vim:
    any: true
  assert: # its message is optional
    args:
      - type: any
      - type: any
        required: false
