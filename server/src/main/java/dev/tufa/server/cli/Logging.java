package dev.tufa.server.cli;

import java.util.Map;

/** One line per event on standard error. A {@code -D} option in TUFA_OPTS overrides a setting. */
final class Logging {
  private Logging() {}

  static void configure(boolean server) {
    Map.of(
            "defaultLogLevel",
            server ? "warn" : "error",
            "log.dev.tufa",
            server ? "info" : "warn",
            "log.dev.tufa.progress",
            "info",
            "log.org.apache.kafka",
            "error",
            "log.org.apache.hadoop",
            "error",
            "log.com.hivemq",
            "error",
            "showDateTime",
            String.valueOf(server),
            "dateTimeFormat",
            "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "showThreadName",
            "false",
            "showLogName",
            "false")
        .forEach(
            (name, value) ->
                System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + name, value));
  }
}
