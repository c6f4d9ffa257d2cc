#!/bin/sh
tax=$(sh lib/tax.sh 999)
if [ "$tax" != 200 ]; then
    echo "the tax on 999 is 200, not $tax"
    exit 1
fi
