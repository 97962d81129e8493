// An interop object describes its device, and its directives keep their dependences.
#include <string.h>

#include "../check.h"

static void reports_its_device(omp_interop_t object) {
  int code = omp_irc_other;
  CHECK(omp_get_interop_int(object, omp_ipr_device_num, &code) == omp_get_default_device());
  CHECK(code == omp_irc_success);
  CHECK(omp_get_interop_str(object, omp_ipr_vendor_name, NULL) != NULL);
  CHECK(strcmp(omp_get_interop_name(object, omp_ipr_targetsync), "targetsync") == 0);
  CHECK(strcmp(omp_get_interop_type_desc(object, omp_ipr_device_num), "int") == 0);
}

static void has_a_stream_just_where_there_is_a_foreign_runtime(omp_interop_t object) {
  int runtime_code, stream_code;
  omp_get_interop_int(object, omp_ipr_fr_id, &runtime_code);
  void* stream = omp_get_interop_ptr(object, omp_ipr_targetsync, &stream_code);
  CHECK(stream_code == runtime_code);
  CHECK(stream_code == (stream ? omp_irc_success : omp_irc_no_value));
}

static void says_what_is_wrong_with_a_query(omp_interop_t object) {
  int code;
  CHECK(omp_get_interop_ptr(object, omp_ipr_device_num, &code) == NULL && code == omp_irc_type_int);
  CHECK(strstr(omp_get_interop_rc_desc(object, code), "omp_get_interop_int"));
  CHECK(omp_get_interop_int(object, omp_ipr_vendor_name, &code) == 0 && code == omp_irc_type_str);
  omp_get_interop_int(object, omp_get_num_interop_properties(object), &code);
  CHECK(code == omp_irc_out_of_range);
  omp_get_interop_int(omp_interop_none, omp_ipr_vendor, &code);
  CHECK(code == omp_irc_empty);
}

static void keeps_its_dependences(void) {
  omp_interop_t object;
  int x = 0;
#pragma omp target nowait map(x) depend(out : x)
  x += 1;
#pragma omp interop init(targetsync : object) depend(in : x)
  CHECK(x == 1);
#pragma omp target nowait map(x) depend(out : x)
  x += 10;
#pragma omp interop use(object) depend(inout : x)
  CHECK(x == 11);
#pragma omp target nowait map(x) depend(out : x)
  x += 100;
#pragma omp interop destroy(object) depend(inout : x)
  CHECK(x == 111 && object == omp_interop_none);
}

static void the_host_has_none(void) {
  omp_interop_t object = &object;
  int host = omp_get_initial_device();
#pragma omp interop init(target : object) device(host)
  CHECK(object == omp_interop_none);
#pragma omp interop destroy(object)
}

int main(void) {
  omp_interop_t object;
#pragma omp interop init(target, targetsync : object)
  reports_its_device(object);
  has_a_stream_just_where_there_is_a_foreign_runtime(object);
  says_what_is_wrong_with_a_query(object);
#pragma omp interop destroy(object)
  keeps_its_dependences();
  the_host_has_none();
}
