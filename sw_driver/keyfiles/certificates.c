/* What a key file needs of X.509: the key, and which certificate issued which. d2i_X509 would start
 * all of OpenSSL's decoders, which takes longer than the whole command does. */
#include "keyfiles.h"

/* RFC 5280's extensions. */
#define KEY_ID "\x55\x1D\x0E"
#define CONSTRAINTS "\x55\x1D\x13"
#define ISSUER_KEY_ID "\x55\x1D\x23"

static void read_extensions(span list, certificate* found) {
  for (span extension; (extension = der_take(&list, DER_SEQUENCE)).data;) {
    const span oid = der_take(&extension, DER_OID);
    der_take(&extension, DER_BOOLEAN); /* whether it is critical */
    const span value = der_take(&extension, DER_OCTETS);
    span fields = der_only(value, DER_SEQUENCE);
    if (spans_equal(oid, SPAN_OF(KEY_ID))) {
      found->key_id = der_only(value, DER_OCTETS);
    } else if (spans_equal(oid, SPAN_OF(ISSUER_KEY_ID))) {
      found->issuer_key_id = der_take(&fields, DER_IMPLICIT + 0);
    } else if (spans_equal(oid, SPAN_OF(CONSTRAINTS))) {
      found->may_issue = spans_equal(der_take(&fields, DER_BOOLEAN), SPAN_OF("\xFF"));
    }
  }
}

bool as_certificate(span der, certificate* found) {
  span whole = der_only(der, DER_SEQUENCE), fields = der_take(&whole, DER_SEQUENCE);
  if (!take_algorithm(&whole).data || !der_only(whole, DER_BITS).data) return false;
  *found = (certificate){.may_issue = true};
  der_take(&fields, DER_EXPLICIT + 0); /* the version, which the first one lacks */
  der_take_whole(&fields);             /* the serial number */
  der_take_whole(&fields);             /* the issuer's algorithm */
  found->issuer = der_take_whole(&fields);
  der_take_whole(&fields); /* the dates */
  found->subject = der_take_whole(&fields);
  found->public_key_info = der_take_whole(&fields);
  der_take(&fields, DER_IMPLICIT + 1); /* the second version's unique identifiers */
  der_take(&fields, DER_IMPLICIT + 2);
  read_extensions(der_only(der_take(&fields, DER_EXPLICIT + 3), DER_SEQUENCE), found);
  return is_public_key_info(found->public_key_info);
}

/* By names and key identifiers. Two self-signed certificates of one name are no chain. */
bool is_issued_by(const certificate* issued, const certificate* issuer) {
  if (!issuer->may_issue || !spans_equal(issued->issuer, issuer->subject)) return false;
  if (issued->issuer_key_id.data && issuer->key_id.data) {
    return spans_equal(issued->issuer_key_id, issuer->key_id) &&
           !spans_equal(issued->issuer_key_id, issued->key_id);
  }
  return !spans_equal(issued->issuer, issued->subject);
}
