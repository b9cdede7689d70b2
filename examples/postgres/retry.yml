"*":
  maximum_interval: 2s
bank::db::Accounts::deposit:
  initial_interval: 20ms
  budget: on
