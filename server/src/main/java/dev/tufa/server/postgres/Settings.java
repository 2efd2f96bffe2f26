package dev.tufa.server.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.tufa.adapter.postgres.PgSetting;
import dev.tufa.server.postgres.value.Interval;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.server.postgres.wire.PgError;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One connection's settings. A value that Tufa would not honour is refused. */
final class Settings {
  private static final int MAX_COUNT = 200;
  private static final int MAX_LENGTH = 1000;
  private static final Pattern POSIX_ZONE =
      Pattern.compile("(?i)(?:GMT|UTC)?([-+])(\\d\\d?:\\d\\d)|(?:GMT|UTC)([-+])(\\d\\d?)");

  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> atLogin = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** What settings go back to when the transaction ends. */
  private final Map<String, String> outside = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Map<String, String> reported = new HashMap<>();
  private boolean changed = true;
  private String zoneName = "UTC";
  private ZoneId zone = ZoneOffset.UTC;

  /** Takes the parameters of the first message. */
  Settings(Map<String, String> parameters) {
    PgSetting.ALL.forEach(setting -> values.put(setting.name(), setting.initial()));
    parameters.forEach(
        (name, value) -> {
          switch (name) {
            case "user" -> values.put("session_authorization", value);
            case "database" -> {}
            case "options" -> setOptions(value);
            default -> set(name, value, false);
          }
        });
    atLogin.putAll(values);
  }

  private void setOptions(String options) {
    for (String option : Splitter.onPattern("(?<!\\\\)\\s").omitEmptyStrings().split(options)) {
      String[] parts = option.replaceFirst("^-[-c]", "").replaceAll("\\\\(.)", "$1").split("=", 2);
      if (!parts[0].isEmpty()) {
        set(parts[0].replace('-', '_'), parts.length > 1 ? parts[1] : "", false);
      }
    }
  }

  @Nullable String get(String name) {
    return values.get(name);
  }

  Map<String, String> all() {
    return values;
  }

  /** A null value is the one at login. A local one lasts until the transaction ends. */
  void set(String name, @Nullable String value, boolean isLocal) {
    String next = value == null ? atLogin.getOrDefault(name, "") : checked(name, value);
    if (value == null && !values.containsKey(name)) {
      throw unknown(name);
    } else if (isLocal || name.startsWith("transaction_")) {
      outside.putIfAbsent(name, values.getOrDefault(name, ""));
    } else {
      outside.remove(name);
    }
    values.put(name, next);
    changed = true;
  }

  void resetAll() {
    values.clear();
    values.putAll(atLogin);
    outside.clear();
    changed = true;
  }

  void endTransaction() {
    changed |= !outside.isEmpty();
    values.putAll(outside);
    outside.clear();
  }

  private String checked(String name, String written) {
    if (written.length() + name.length() > MAX_LENGTH
        || (values.size() >= MAX_COUNT && !values.containsKey(name))) {
      throw new PgError(
          PgError.LIMIT_EXCEEDED,
          "A connection has up to %d settings of %d characters.".formatted(MAX_COUNT, MAX_LENGTH));
    } else if (name.contains(".")) {
      return written; // A program's own.
    }
    PgSetting setting = PgSetting.named(name).orElseThrow(() -> unknown(name));
    String value = canonical(setting, written);
    if (setting.allowed().isEmpty()) {
      throw new PgError("55P02", "The setting " + setting.name() + " cannot be changed.");
    } else if (!value.matches("(?i)" + setting.allowed())) {
      throw new PgError(
          PgError.INVALID_PARAMETER,
          "Tufa cannot honour %s = '%s'. Its usual value is '%s'."
              .formatted(setting.name(), written, setting.initial()));
    }
    return value;
  }

  private static String canonical(PgSetting setting, String value) {
    return switch (setting.name()) {
      case "client_encoding" ->
          value.matches("(?i)'?(utf-?8|unicode)'?") ? "UTF8" : value.toUpperCase(Locale.ROOT);
      case "DateStyle" ->
          value.equalsIgnoreCase("iso") ? setting.initial() : value.toUpperCase(Locale.ROOT);
      case "TimeZone" -> {
        zoneOf(value);
        yield spelt(value);
      }
      default ->
          !setting.initial().matches("on|off")
              ? value
              : value.matches("(?i)on|true|yes|1")
                  ? "on"
                  : value.matches("(?i)off|false|no|0") ? "off" : value;
    };
  }

  private static String spelt(String zone) {
    return ZoneId.getAvailableZoneIds().stream()
        .filter(zone::equalsIgnoreCase)
        .findAny()
        .orElse(zone);
  }

  /** As in POSIX, {@code GMT+02:00} lies west of Greenwich. A plain number of hours lies east. */
  private static ZoneId zoneOf(String name) {
    try {
      Matcher posix = POSIX_ZONE.matcher(name);
      if (posix.matches()) {
        int sign = posix.group(1) != null ? 1 : 3;
        return ZoneOffset.of(
            (posix.group(sign).equals("+") ? "-" : "+")
                + posix.group(sign + 1).replaceFirst("^\\d(?!\\d)", "0$0"));
      }
      return name.matches("[-+]?\\d\\d?")
          ? ZoneOffset.ofHours(Integer.parseInt(name))
          : ZoneId.of(spelt(name), ZoneId.SHORT_IDS).normalized();
    } catch (DateTimeException e) {
      throw new PgError(PgError.INVALID_PARAMETER, "There is no time zone '" + name + "'.");
    }
  }

  static PgError unknown(String name) {
    return new PgError("42704", "There is no setting " + name + ". SHOW ALL lists them.");
  }

  ZoneId zone() {
    if (!zoneName.equals(get("TimeZone"))) {
      zoneName = requireNonNull(get("TimeZone"));
      zone = zoneOf(zoneName);
    }
    return zone;
  }

  /** 0 for no limit. */
  long timeoutMillis() {
    String value = requireNonNull(get("statement_timeout"));
    return value.equals("0")
        ? 0
        : Interval.parse(value.strip().matches("\\d+") ? value + "ms" : value).millis();
  }

  boolean isOn(String name) {
    return "on".equals(get(name));
  }

  /** Tells the client of the values that it has not heard yet. */
  void report(Outbox out) {
    for (int i = 0; changed && i < PgSetting.ALL.size(); i++) {
      PgSetting setting = PgSetting.ALL.get(i);
      String value = requireNonNull(get(setting.name()));
      if (setting.isReported() && !value.equals(reported.put(setting.name(), value))) {
        out.send('S', setting.name(), value);
      }
    }
    changed = false;
  }
}
