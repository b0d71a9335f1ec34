// Package await puts a deadline on a call that may ignore its context, as some drivers and system calls do.
package await

import "context"

// Result returns what call returns, or the error of ctx if that ends first. The call then runs on, and abandoned,
// unless it is nil, is given its outcome.
func Result[T any](ctx context.Context, call func() (T, error), abandoned func(T, error)) (T, error) {
	var result, none T
	var err error
	taken := make(chan struct{})
	go func() {
		result, err = call()
		select {
		case taken <- struct{}{}:
		case <-ctx.Done():
			if abandoned != nil {
				abandoned(result, err)
			}
		}
	}()
	select {
	case <-taken:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
