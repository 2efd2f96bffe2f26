package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The objects of a JSON file: one after another, or in one array. */
final class JsonRecords implements Records {
  private final JsonParser json;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> fields = new HashMap<>();
  private final JsonCells objects = new JsonCells(this::fieldOf);

  /** Numbers the fields as {@code knownNames} does, and others after them as they are met. */
  JsonRecords(Reader text, List<String> knownNames) throws IOException {
    json = JsonCells.FACTORY.createParser(text);
    knownNames.forEach(this::fieldOf);
  }

  private int fieldOf(String name) {
    return fields.computeIfAbsent(
        name.toLowerCase(Locale.ROOT),
        key -> {
          names.add(name);
          return names.size() - 1;
        });
  }

  @Override
  public @Nullable Cells next() throws IOException {
    try {
      return JsonCells.moveToRow(json) ? objects.read(json) : null;
    } catch (JsonProcessingException e) {
      throw JsonCells.failure(e);
    }
  }

  @Override
  public Cells current() {
    return objects.cells;
  }

  @Override
  public long line() {
    return json.currentLocation().getLineNr();
  }

  @Override
  public List<String> names() {
    return names;
  }
}
