"""Which of two labels names the event of interest: the mishap that a model is there to catch."""

from engine.tables.labels import words_of

_MISHAPS = {"bad", "poor", "fail", "fails", "failed", "failure", "faulty", "fault", "defect", "defective"}
_MISHAPS |= {"died", "dies", "dead", "death", "deceased", "fatal", "killed"}
_MISHAPS |= {"sick", "ill", "disease", "diseased", "infected", "cancer", "malignant", "abnormal", "abnorm"}
_MISHAPS |= {"relapse", "relapsed", "recurrence", "complication", "complications", "readmitted"}
_MISHAPS |= {"default", "defaulted", "defaulter", "delinquent", "overdue", "arrears", "bankrupt", "charged"}
_MISHAPS |= {"churn", "churned", "churner", "attrited", "attrition", "exited", "quit", "resigned", "dropout"}
_MISHAPS |= {"lapse", "lapsed", "cancelled", "canceled", "delay", "delayed", "broken", "damaged", "error"}
_MISHAPS |= {"fraud", "fraudulent", "fake", "counterfeit", "spam", "phishing", "malicious", "attack"}
_MISHAPS |= {"anomaly", "poisonous", "toxic", "homeless", "unemployed"}
_ALL_WELL = {"good", "excellent", "ok", "okay", "fine", "pass", "passed", "success", "successful", "safe"}
_ALL_WELL |= {"alive", "live", "lived", "living", "survived", "surv", "censored"}
_ALL_WELL |= {"paid", "repaid", "solvent", "stay", "stayed", "retained", "renewed", "loyal", "ontime"}
_ALL_WELL |= {"healthy", "normal", "benign", "legit", "legitimate", "genuine"}
_NEGATIONS = {"no", "not", "non", "never", "without", "free", "didn"}
_NEGATING_PREFIXES = ("no", "non", "not", "un", "in")


def event_among(first: str, second: str) -> str | None:
    """None if the words do not say."""
    lead = _gravity(first, second) - _gravity(second, first)
    return first if lead > 0 else second if lead < 0 else None


def _gravity(label: str, other: str) -> int:
    """1 for a mishap, −1 if all is well, and the reverse if the label denies that, as "not paid" does."""
    words, others = words_of(label), words_of(other)
    joined = "".join(words)
    if others and any(joined == prefix + "".join(others) for prefix in _NEGATING_PREFIXES):
        return -_gravity(other, "")
    terms = {*words, joined}
    gravity = bool(terms & _MISHAPS) - bool(terms & _ALL_WELL)
    return -gravity if terms & _NEGATIONS else gravity
