package dev.tufa.formats.text;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about how text is spelled. Null stands for what was left unsaid.
 *
 * @param epochUnit the unit of a time that is given as a number
 * @param zone the zone of times that name none
 */
record Dialect(
    @Nullable Character decimalMark,
    @Nullable DateOrder dateOrder,
    TimeNumbers.@Nullable Unit epochUnit,
    ZoneId zone,
    Charset encoding) {

  static final Dialect PLAIN = of(new Settings(Map.of()));

  /** Which number comes first in a date such as 01/02/2024. */
  enum DateOrder {
    DMY,
    MDY
  }

  static Dialect of(Settings options) {
    String mark = options.findChoice("decimal", ".", ",");
    String order = options.findChoice("date_order", "DMY", "MDY");
    String unit =
        options.findChoice(
            "epoch_unit",
            "seconds",
            "milliseconds",
            "microseconds",
            "nanoseconds",
            "spreadsheet",
            "digits");
    ZoneId zone = options.parsed("time_zone", "a zone such as 'Europe/Berlin'", ZoneId::of);
    Charset encoding =
        options.parsed("encoding", "an encoding such as 'windows-1252'", Charset::forName);
    return new Dialect(
        mark == null ? null : mark.charAt(0),
        order == null ? null : DateOrder.valueOf(order),
        unit == null ? null : TimeNumbers.Unit.valueOf(unit.toUpperCase(Locale.ROOT)),
        Objects.requireNonNullElse(zone, ZoneOffset.UTC),
        Objects.requireNonNullElse(encoding, StandardCharsets.UTF_8));
  }

  static @Nullable Character delimiter(Settings options) {
    return options.parsed(
        "delimiter",
        "one character other than a quote or a line end, or 'tab'",
        text -> {
          if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
            return '\t';
          }
          if (!text.matches("[^\"\\r\\n]") || text.length() > 1) {
            throw new IllegalArgumentException();
          }
          return text.charAt(0);
        });
  }

  /** This dialect, with what the user left unsaid taken from a file's content. */
  Dialect orElse(
      @Nullable Character foundMark,
      @Nullable DateOrder foundOrder,
      TimeNumbers.@Nullable Unit foundUnit) {
    return new Dialect(
        decimalMark != null ? decimalMark : foundMark,
        dateOrder != null ? dateOrder : foundOrder,
        epochUnit != null ? epochUnit : foundUnit,
        zone,
        encoding);
  }

  boolean isUtc() {
    return zone.normalized().equals(ZoneOffset.UTC);
  }

  /** Milliseconds since 1970 of a reading of the zone's clocks; of two, the first. */
  long fromZone(long localMillis) {
    LocalDateTime local =
        LocalDateTime.ofInstant(Instant.ofEpochMilli(localMillis), ZoneOffset.UTC);
    return local.atZone(zone).toInstant().toEpochMilli();
  }
}
