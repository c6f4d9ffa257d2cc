#!/bin/sh
# Prints a receipt for the prices that it is given, in cents.
total=0
for price in "$@"; do
    total=$((total + price))
done

echo "total $total"
