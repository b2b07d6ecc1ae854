"""Fitting the weights of `newsmap.decide` to labelled sites: python -m benchmarks.fitting"""
