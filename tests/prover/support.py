import fateline
from fateline.prover.proving import prove
from fateline.replay import steps


def campaign_of(document):
    [campaign] = fateline.load_registry(document).campaigns()
    return campaign


def proof_of(document, **limits):
    return prove(campaign_of(document), **limits)


def reasons(proof, kind, name):
    return [gate.reason for gate in proof.unreachable[kind, name]]


def replayed(document, witness):
    """The steps of a witness on the public engine."""
    registry = fateline.load_registry(document)
    [campaign] = registry.campaigns()
    return list(steps(fateline.Engine(registry), witness.fixture(campaign, "witness")))
