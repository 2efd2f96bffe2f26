package dev.tufa.adapter.postgres;

import java.util.List;
import java.util.Optional;

/**
 * A setting that PostgreSQL's clients read or change.
 *
 * @param allowed a regular expression for the values that Tufa can honour; empty if it is fixed
 * @param isReported whether a client is told its value, and of each change
 */
public record PgSetting(String name, String initial, String allowed, boolean isReported) {
  public static final String DATABASE = "tufa";
  public static final String VERSION = "15.0";

  private static final String ANY = "(?s).*";
  private static final String FLAG = "on|off";
  private static final String LEVEL = "read (un)?committed";

  public static final List<PgSetting> ALL =
      List.of(
          new PgSetting("application_name", "", ANY, true),
          new PgSetting("bytea_output", "hex", "hex", false),
          new PgSetting("client_encoding", "UTF8", "UTF8|SQL_ASCII", true),
          new PgSetting(
              "client_min_messages", "notice", "debug[1-5]?|log|notice|warning|error", false),
          new PgSetting("DateStyle", "ISO, MDY", "ISO(, *(MDY|DMY|YMD))?", true),
          new PgSetting("default_transaction_isolation", "read committed", LEVEL, false),
          new PgSetting("default_transaction_read_only", "off", FLAG, true),
          new PgSetting("extra_float_digits", "1", "[0-3]", false),
          new PgSetting("idle_in_transaction_session_timeout", "0", "0", false),
          new PgSetting("in_hot_standby", "off", "", true),
          new PgSetting("integer_datetimes", "on", "", true),
          new PgSetting("IntervalStyle", "postgres", "postgres", true),
          new PgSetting("is_superuser", "off", "", true),
          new PgSetting("jit", "off", "off", false),
          new PgSetting("lc_collate", "C", "", false),
          new PgSetting("lc_ctype", "C", "", false),
          // No statement waits for a lock, so any limit is kept.
          new PgSetting("lock_timeout", "0", ANY, false),
          new PgSetting("max_identifier_length", "256", "", false),
          new PgSetting("max_index_keys", "32", "", false),
          new PgSetting(
              "search_path",
              "public",
              "(?=.*public)(\"?(\\$user|pg_catalog|public)\"?[, ]*)+",
              false),
          new PgSetting("server_encoding", "UTF8", "", true),
          new PgSetting("server_version", VERSION, "", true),
          new PgSetting("server_version_num", "150000", "", false),
          new PgSetting("session_authorization", "", "", true),
          new PgSetting("standard_conforming_strings", "on", "on", true),
          new PgSetting("statement_timeout", "0", "\\d{1,9} *(ms|s|min|h)?", false),
          // Every write is on disk before it is answered, which is all that any value asks.
          new PgSetting("synchronous_commit", "on", FLAG + "|local", false),
          new PgSetting("TimeZone", "UTC", ANY, true),
          new PgSetting("transaction_isolation", "read committed", LEVEL, false),
          new PgSetting("transaction_read_only", "off", FLAG, false));

  public static Optional<PgSetting> named(String name) {
    return ALL.stream().filter(setting -> setting.name.equalsIgnoreCase(name)).findFirst();
  }
}
