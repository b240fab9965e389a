"""What a column's name hints at. Its values decide, and a name only breaks ties."""

import re

ID = {"id", "uuid", "guid", "identifier"}
#: These end the names of measures (platelet number, glycemic index) as well as of identifiers.
NUMBERED = {"number", "no", "nr", "num", "key", "index", "code", "ref", "#"}
PERSON = {
    *("person", "patient", "customer", "cust", "client", "user", "member", "employee", "student"),
    *("subject", "participant", "applicant", "borrower", "holder", "policyholder", "household"),
    *("surname", "username", "fullname", "firstname", "lastname", "email", "mail", "phone"),
    *("telephone", "mobile", "ssn", "iban", "passport", "mrn", "address"),
}
RECORD = {"account", "acct", "policy", "loan", "claim", "order", "invoice", "case", "card", "row"}
RECORD |= {"record", "serial", "sample", "contract", "application", "ticket"}
POSTCODE = {"zip", "zipcode", "postcode", "postal", "plz"}
#: Places and businesses, which have many levels and single out nobody.
PLACE = POSTCODE | {
    *("city", "town", "county", "district", "region", "area", "state", "country", "municipality"),
    *("dealer", "dealership", "branch", "store", "shop", "bank", "merchant", "supplier", "vendor"),
    *("broker", "agency", "hospital", "clinic", "school", "site", "product", "model"),
}
CODE = POSTCODE | {"code", "id", "naics", "sic", "mcc", "fips", "icd"}
DATE = {"date", "datetime", "timestamp"}
TEXT = {"comment", "note", "remark", "description", "text"}


def words_of(name: str) -> list[str]:
    """Split ``PatientID`` or ``patient_id`` into words in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#", name)] or [""]
