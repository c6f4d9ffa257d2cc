team_name: login
workspace: private
pattern: A
description: Add email login
