"""Counts the primes in two ways."""
import math


def is_prime(n):
    return all(n % d for d in range(2, math.isqrt(n) + 1))


def by_division(limit):
    return sum(1 for n in range(2, limit) if is_prime(n))


def by_sieve(limit):
    prime = [True] * limit
    for n in range(2, math.isqrt(limit) + 1):
        for multiple in range(n * n, limit, n):
            prime[multiple] = False
    return sum(prime[2:])


for count in (by_division, by_sieve):
    print(count.__name__, count(50_000))
