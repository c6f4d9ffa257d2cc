team_name: login
pattern: A
description: Add email login
