"""Word the store's errors for a user, and tell an outage from a refusal."""

import sqlite3
from http import HTTPStatus

from mlflow.exceptions import MlflowException, RestException
from requests import HTTPError
from sqlalchemy.exc import SQLAlchemyError

from glassgap.errors import StoreError
from glassgap.tracking.location import Location

#: What MLflow, its database and its artifact folders raise.
RAISED = (MlflowException, SQLAlchemyError, sqlite3.Error, OSError)


class OutageError(StoreError):
    """The store is down, busy or full, so the same call may work later."""


def store_error(error: BaseException, location: Location) -> StoreError:
    chain = [error]
    while cause := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(cause)
    refusal = next(filter(_is_refusal, chain), None)
    # An outage's first cause says more than the layers around it.
    reason = str(refusal or chain[-1]).partition("\n")[0].replace(location.uri, location.name)
    kind = StoreError if refusal else OutageError
    return kind(f"The tracking store {location.name} failed: {reason}")


def _is_refusal(error: BaseException) -> bool:
    if isinstance(error, RestException) and "error_code" not in error.json:
        return True  # A proxy's answer, with a status that MLflow's client does not retry.
    if isinstance(error, MlflowException):
        status = error.get_http_status_code()
    elif isinstance(error, HTTPError) and error.response is not None:
        status = error.response.status_code
    else:
        return isinstance(error, PermissionError)
    busy = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
    return status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in busy
