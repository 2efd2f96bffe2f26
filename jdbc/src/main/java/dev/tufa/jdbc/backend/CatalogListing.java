package dev.tufa.jdbc.backend;

import dev.tufa.streaming.batch.Schema;
import java.util.List;

/** What a user can name in SQL. */
public record CatalogListing(List<Table> tables, List<Function> functions) {
  /**
   * Anything to select from.
   *
   * @param kind as in DDL: {@code STREAM}, {@code VIEW}, {@code DETECTOR} and so on
   * @param key the columns of the primary key, if there is one
   */
  public record Table(String schema, String name, String kind, Schema columns, List<String> key) {}

  /** A function of Tufa's or the user's, with the numbers of arguments that it takes. */
  public record Function(String name, int minArguments, int maxArguments) {}
}
