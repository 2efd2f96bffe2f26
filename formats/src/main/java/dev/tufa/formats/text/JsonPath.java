package dev.tufa.formats.text;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A way into a JSON message, such as {@code $.ENERGY.Power}. Unlike SQL's paths, it may start at a
 * row's own value or name, and takes the names that devices use, such as {@code switch:0}.
 *
 * @param levelsUp for a path from the row, how many values outwards it starts
 */
record JsonPath(Start start, int levelsUp, List<Step> steps) {
  static final JsonPath MESSAGE = parse("$");

  private static final int MAX_STEPS = 100;

  enum Start {
    MESSAGE,
    ROW,
    /** The row's name in its object, or its place in its array. */
    KEY
  }

  /** A member by its name, an item by its index, or with neither, every one. */
  record Step(@Nullable String name, @Nullable Integer index) {
    boolean isWildcard() {
      return name == null && index == null;
    }

    @Nullable JsonNode from(JsonNode node) {
      if (index == null) {
        return node.get(name);
      }
      return node.get(index < 0 ? node.size() + index : index);
    }
  }

  /** Throws IllegalArgumentException for what is no path. */
  static JsonPath parse(String text) {
    if (text.equals("@key")) {
      return new JsonPath(Start.KEY, 0, List.of());
    }
    Matcher part = Pattern.compile("\\$|@\\^*").matcher(text);
    if (!part.lookingAt()) {
      throw new IllegalArgumentException();
    }
    int first = part.end();
    part.usePattern(
        Pattern.compile(
            "\\.\\*|\\[\\*]|\\[(-?\\d+)]|\\.\"([^\"]*)\"|\\[\"([^\"]*)\"]|\\['([^']*)']|\\.([^.\\[\\]\"*]+)"));
    List<Step> steps = new ArrayList<>();
    for (int at = first; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt() || steps.size() == MAX_STEPS) {
        throw new IllegalArgumentException();
      }
      String name = null;
      for (int group = 2; group <= part.groupCount() && name == null; group++) {
        name = part.group(group);
      }
      steps.add(new Step(name, part.group(1) == null ? null : Integer.valueOf(part.group(1))));
    }
    return new JsonPath(text.startsWith("$") ? Start.MESSAGE : Start.ROW, first - 1, steps);
  }

  boolean hasWildcard() {
    return steps.stream().anyMatch(Step::isWildcard);
  }

  /** For a path with no wildcard. Null where it leads nowhere. */
  @Nullable JsonNode follow(JsonNode origin) {
    JsonNode node = origin;
    for (int i = 0; i < steps.size() && node != null; i++) {
      node = steps.get(i).from(node);
    }
    return node;
  }
}
