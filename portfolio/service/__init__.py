"""The live job and what operators do to it: the steps that join the market, the decision and the store."""
