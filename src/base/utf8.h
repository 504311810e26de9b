/* Decodes UTF-8 with iconv(), whatever the locale. It needs only the C library, so the program
 * includes it too. */
#ifndef SS_BASE_UTF8_H
#define SS_BASE_UTF8_H

#include <iconv.h>
#include <stddef.h>

/* The length of the character at `text`, or 0 if those bytes are not UTF-8. */
static inline size_t ss_utf8_decode(const char *text, size_t available, wchar_t *code) {
  iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
  char *in = (char *)text, *out = (char *)code;
  *code = 0;
  if (decoder == (iconv_t)-1) /* NOLINT(performance-no-int-to-ptr) */
    return 0;
  iconv(decoder, &in, &available, &out, &(size_t){sizeof *code});
  iconv_close(decoder);
  return *code <= 0x10ffff ? (size_t)(in - text) : 0;
}

/* The same for a character that may stand in XML as it is, which excludes control characters. */
static inline size_t ss_utf8_xml_length(const char *text, size_t available) {
  wchar_t code = 0;
  const size_t length = ss_utf8_decode(text, available, &code);
  return code < ' ' || code == 0xfffe || code == 0xffff ? 0 : length;
}

#endif
