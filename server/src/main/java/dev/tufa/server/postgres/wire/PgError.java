package dev.tufa.server.postgres.wire;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.server.http.Site;
import dev.tufa.streaming.error.TufaException;
import java.nio.BufferUnderflowException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** An error as PostgreSQL's clients expect it: with their SQLSTATE, and a place in their text. */
public final class PgError extends RuntimeException {
  public static final String PROTOCOL_VIOLATION = "08P01";
  public static final String UNSUPPORTED = "0A000";
  public static final String INVALID_TEXT = "22P02";
  public static final String INVALID_PARAMETER = "22023";
  public static final String SYNTAX = "42601";
  public static final String LIMIT_EXCEEDED = "54000";

  private static final long serialVersionUID = 1L;

  /** PostgreSQL tells apart what Tufa has one code for. Each is that code's state and a message. */
  private static final List<Map.Entry<Pattern, String>> FINER_STATES =
      List.of(
          finer("42704 .*((Object|Table) .* not found|There is nothing named)", "42P01"),
          finer("42710 ", "42P07"),
          finer("42000 .*(Column '.*' not found|Unknown identifier|has no column)", "42703"),
          finer("42000 .*(No match found for function|Cannot apply)", "42883"),
          finer("42000 .*is ambiguous", "42702"),
          finer("42000 .*is not being grouped", "42803"),
          finer("22000 .*Division by zero", "22012"),
          finer("22000 .*cannot be NULL", "23502"),
          finer("22000 .*(overflow|out of range)", "22003"),
          finer("22000 .*(not a valid|Not a number)", INVALID_TEXT),
          finer("08006 ", "57P01"));

  private final String state;
  private final int index;

  public PgError(String state, String message) {
    this(state, message, -1);
  }

  /** {@code index} is that of a character of the client's text, or -1. */
  public PgError(String state, String message, int index) {
    super(message, null, false, false);
    this.state = state;
    this.index = index;
  }

  private static Map.Entry<Pattern, String> finer(String start, String state) {
    return Map.entry(Pattern.compile(start, Pattern.CASE_INSENSITIVE), state);
  }

  public static PgError of(TufaException error) {
    String message = error.getMessage();
    String start =
        error.code().sqlState() + " " + message.substring(0, Math.min(message.length(), 600));
    return new PgError(
        FINER_STATES.stream()
            .filter(finer -> finer.getKey().matcher(start).lookingAt())
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(error.code().sqlState()),
        message);
  }

  /** What a client may see of any failure. */
  public static PgError of(Throwable failure, Site site) {
    if (failure instanceof BufferUnderflowException) {
      return violation("A message ends too early.");
    } else if (failure instanceof StackOverflowError) {
      return of(SqlErrors.translate(failure));
    }
    return failure instanceof PgError known ? known : of(site.shown(failure));
  }

  public static PgError violation(String message) {
    return new PgError(PROTOCOL_VIOLATION, message);
  }

  public String state() {
    return state;
  }

  public int index() {
    return index;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
