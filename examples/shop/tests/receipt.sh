#!/bin/sh
receipt=$(sh receipt.sh 250 749)
expected="tax 200
total 1199"
if [ "$receipt" != "$expected" ]; then
    printf 'expected:\n%s\ngot:\n%s\n' "$expected" "$receipt"
    exit 1
fi
