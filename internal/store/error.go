package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"

	"github.com/minio/minio-go/v7"
)

// Reason is the kind of an Error. It is used as a condition's reason.
type Reason string

// The kinds of error.
const (
	NotFound             Reason = "NotFound"
	BucketNotFound       Reason = "BucketNotFound"
	AccessDenied         Reason = "AccessDenied"
	InvalidCredentials   Reason = "InvalidCredentials"
	Expired              Reason = "CredentialsExpired"
	InvalidLocation      Reason = "InvalidLocation"
	EndpointRefused      Reason = "EndpointRefused"
	UntrustedCertificate Reason = "UntrustedCertificate"
	// Changed means that an object is not the version that the caller expected.
	Changed  Reason = "Changed"
	TooLarge Reason = "TooLarge"
	// Full means that a quota is used up, or a disk.
	Full Reason = "StoreFull"
	// Unavailable is the only kind that trying again may mend by itself.
	Unavailable Reason = "StoreUnavailable"
)

// Error is a failure of a store. Its message holds no credential, and nothing
// that the endpoint sent: a tenant chooses the endpoint, and reads the message.
type Error struct {
	Reason  Reason
	Message string
}

func (e *Error) Error() string { return e.Message }

// ReasonOf returns the reason of the Error in err's chain, or "" if there is none.
func ReasonOf(err error) Reason {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Reason
	}
	return ""
}

func errorf(reason Reason, format string, args ...any) error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func changed(url string) error { return errorf(Changed, "%s was changed by another writer", url) }

func notFound(url string) error { return errorf(NotFound, "%s does not exist", url) }

// explain turns an error of minio-go into an Error.
func (b *bucket) explain(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	response, answered := errors.AsType[minio.ErrorResponse](err)
	reason, cause := unanswered(err)
	if answered {
		reason, cause = refused(response)
		if b.anonymous && reason == AccessDenied && response.Code == "AccessDenied" {
			cause = "access is denied, and no keys were sent; " +
				"give a secretRef beside this URL or, for a command, set " + accessKeyID + " and " + secretAccessKey
		}
	}
	switch reason {
	case NotFound:
		return notFound(b.URL(key))
	case Changed:
		return changed(b.URL(key))
	default:
		b.rememberRegion("")
		return errorf(reason, "cannot %s %s at %s: %s", verb, b.URL(key), b.client.EndpointURL(), cause)
	}
}

// refused explains an answer, by the error codes of the S3 API.
func refused(response minio.ErrorResponse) (Reason, string) {
	switch codeOf(response) {
	case "NoSuchKey":
		return NotFound, ""
	case "PreconditionFailed", "ConditionalRequestConflict":
		return Changed, ""
	case "NoSuchBucket":
		return BucketNotFound, "the bucket does not exist; create it, or correct the URL or the endpoint"
	case "InvalidAccessKeyId":
		return InvalidCredentials, "the access key is unknown, or was a temporary one and has expired; check " +
			accessKeyID
	case "SignatureDoesNotMatch":
		return InvalidCredentials, "the secret key is wrong; check " + secretAccessKey
	case "ExpiredToken", "TokenRefreshRequired":
		return Expired, "the session token has expired; renew the keys and " + sessionToken
	case "InvalidToken", "InvalidTokenId":
		return InvalidCredentials, "the session token is wrong or has expired; renew " + sessionToken
	case "RequestTimeTooSkewed":
		return Unavailable, "the store's clock and this machine's disagree"
	case "InvalidObjectState":
		return AccessDenied, "the object is archived; restore it"
	case "AuthorizationHeaderMalformed", "InvalidRegion", "PermanentRedirect":
		return InvalidLocation, "the bucket is in another region; correct the region"
	case "QuotaExceeded", "XMinioAdminBucketQuotaExceeded":
		return Full, "the bucket's quota is used up; raise it, or delete what is not needed"
	case "EntityTooLarge":
		return TooLarge, "the store takes no object of this size"
	case "RequestTimeout", "IncompleteBody", "BadDigest":
		return Unavailable, "the transfer was cut short"
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return AccessDenied, "access is denied; check the credentials and the bucket's policy"
	case status == http.StatusInsufficientStorage:
		return Full, "the store has no space left; add some, or delete what is not needed"
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests,
		status == http.StatusRequestTimeout, status == http.StatusConflict:
		return Unavailable, fmt.Sprintf("the store answered with status %d", status)
	default:
		return InvalidLocation, fmt.Sprintf(
			"the answer was status %d; check that the endpoint is an S3 API, and its scheme and port", status)
	}
}

// denials holds the causes that Garage and Backblaze give only in the message of an AccessDenied.
var denials = map[string]string{
	"quota is reached":     "QuotaExceeded",
	"storage cap exceeded": "QuotaExceeded",
	"invalid signature":    "SignatureDoesNotMatch",
	"no such key":          "InvalidAccessKeyId",
}

// codeOf returns the code that other stores would have sent.
func codeOf(response minio.ErrorResponse) string {
	for words, code := range denials {
		if response.Code == "AccessDenied" && strings.Contains(strings.ToLower(response.Message), words) {
			return code
		}
	}
	return response.Code
}

// unanswered explains why there was no answer. The text of err is not used,
// since net/http and encoding/xml quote what they cannot parse.
func unanswered(err error) (Reason, string) {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return UntrustedCertificate, "its certificate is not trusted, has expired or is for another name; " +
			"give its authority as " + certificateAuthority
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return Unavailable, "its name does not resolve"
	}
	switch {
	case errors.Is(err, http.ErrSchemeMismatch):
		return InvalidLocation, "it does not speak TLS; write http:// if that is intended"
	case errors.Is(err, context.Canceled):
		return Unavailable, "the request was cancelled"
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return Unavailable, "it did not answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		return Unavailable, "the connection was refused"
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return Unavailable, "there is no route to it"
	default:
		return Unavailable, "the connection broke, or the answer was not that of an S3 API"
	}
}
