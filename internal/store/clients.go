package store

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/gcsblob" // gs://
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"

	"github.com/drivel-go/drivel/internal/fault"
)

// firstAnswer is how long a store has to show that it is there. Its clients would retry for minutes.
const firstAnswer = 8 * time.Second

// connections holds a *blob.Bucket for each bucket and endpoint that has answered.
var connections sync.Map

func (b bucket) connect(ctx context.Context) (*blob.Bucket, error) {
	endpoint := os.Getenv("STORAGE_EMULATOR_HOST")
	s3Name, isS3 := strings.CutPrefix(b.root, "s3://")
	if isS3 {
		endpoint = os.Getenv("AWS_ENDPOINT_URL_S3") + os.Getenv("AWS_ENDPOINT_URL")
	}
	if known, ok := connections.Load(b.root + endpoint); ok {
		return known.(*blob.Bucket), nil
	}
	var opened *blob.Bucket
	var err error
	if lasting := context.WithoutCancel(ctx); isS3 {
		opened, err = openS3(lasting, s3Name, endpoint != "")
	} else {
		opened, err = openGCS(lasting, b.root)
	}
	if err != nil {
		return nil, fault.Invalid("%s: %w", b.root, err)
	}
	if err := b.greet(ctx, opened); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	connections.Store(b.root+endpoint, opened)
	return opened, nil
}

// greet makes the first request, whose failure is not waited out.
func (b bucket) greet(ctx context.Context, opened *blob.Bucket) error {
	soon, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	_, _, err := opened.ListPage(soon, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: b.prefix, BeforeList: withFewAttempts})
	switch codeOf(err) {
	case gcerrors.OK:
		return nil
	case gcerrors.NotFound:
		return fault.Invalid("there is no bucket %s", b.root)
	case gcerrors.PermissionDenied:
		return fault.Invalid("these credentials may not list %s: %w", b.Location(), err)
	}
	return fmt.Errorf("cannot reach %s: %w", b.root, err)
}

func withFewAttempts(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.RetryMaxAttempts = retry.DefaultMaxAttempts })
	}
	return nil
}

func openGCS(ctx context.Context, address string) (*blob.Bucket, error) {
	opened, err := blob.OpenBucket(ctx, address)
	var client *storage.Client
	if err == nil && opened.As(&client) {
		// By itself it would not repeat a removal or a plain write. Each of ours may be done twice.
		client.SetRetry(storage.WithPolicy(storage.RetryAlways))
	}
	return opened, err
}

func openS3(ctx context.Context, name string, isOtherMakers bool) (*blob.Bucket, error) {
	connections := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = AtOnce
		t.ResponseHeaderTimeout = time.Minute
	})
	settings, err := config.LoadDefaultConfig(ctx, config.WithRetryer(patientRetryer), config.WithHTTPClient(connections))
	if err != nil {
		return nil, err
	}
	client := s3.NewFromConfig(settings, func(o *s3.Options) {
		o.UsePathStyle = isOtherMakers // their stores seldom have a host name for each bucket
		o.DisableLogOutputChecksumValidationSkipped = true
	})
	return s3blob.OpenBucket(ctx, client, name, &s3blob.Options{RequestChecksumCalculation: settings.RequestChecksumCalculation})
}

// patientRetryer waits out about two minutes of a store's absence. AWS_MAX_ATTEMPTS overrides that.
func patientRetryer() aws.Retryer {
	standard := retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = 15
		o.MaxBackoff = 10 * time.Second
		o.RateLimiter = ratelimit.None
	})
	// S3 answers 409 when two conditional writes race. A second try shows which of them won.
	return retry.AddWithErrorCodes(standard, "ConditionalRequestConflict")
}

// codeOf keeps GCS's refusals apart from what is absent, which gocloud does not.
func codeOf(err error) gcerrors.ErrorCode {
	answer, isGoogles := errors.AsType[*googleapi.Error](err)
	if isGoogles && (answer.Code == http.StatusForbidden || answer.Code == http.StatusUnauthorized) {
		return gcerrors.PermissionDenied
	}
	return gcerrors.Code(err)
}

// asStored stops GCS from unpacking an object that has Content-Encoding: gzip, when it would also ignore a range.
var asStored = &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
	var object **storage.ObjectHandle
	if as(&object) {
		*object = (*object).ReadCompressed(true)
	}
	return nil
}}

// isSameObject goes by the generation in GCS, where an object's time moves with any change of its metadata.
func isSameObject(first *blob.Attributes, now *blob.Reader) bool {
	var was storage.ObjectAttrs
	var is *storage.Reader
	if first.As(&was) && now.As(&is) && is.Attrs.Generation != 0 {
		return was.Generation == is.Attrs.Generation
	}
	return now.Size() == first.Size && now.ModTime().Sub(first.ModTime).Abs() < time.Second
}

// writtenAt is when an object's bytes last changed, which in GCS is when its generation was made.
func writtenAt(o *blob.ListObject) time.Time {
	var inGCS storage.ObjectAttrs
	if o.As(&inGCS) && !inGCS.Created.IsZero() {
		return inGCS.Created
	}
	return o.ModTime
}
