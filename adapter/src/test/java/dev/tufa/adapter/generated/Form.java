package dev.tufa.adapter.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A shape of expression, written as its result's type and a {@link Text} template. A type is its
 * initial; X is any type, the same throughout. Each operand is its type in braces.
 */
record Form(char result, String template) {
  private static final Pattern OPERAND = Pattern.compile("\\{(\\w)}");

  static List<Form> parse(String lines) {
    return lines.lines().map(line -> new Form(line.charAt(0), line.substring(2))).toList();
  }

  /** Those of {@code forms} that can give a value of {@code type}. */
  static List<Form> giving(Type type, List<Form> forms) {
    return forms.stream()
        .filter(
            form -> form.result == 'X' ? type != Type.ROUNDED : Type.ofInitial(form.result) == type)
        .toList();
  }

  /** {@code @} in the template stands for {@code suffix}, such as an OVER clause. */
  Text fill(Type type, Choices choices, Function<Type, Text> operands, Text suffix) {
    Type any = result == 'X' ? type : choices.of(Type.EXACT);
    List<Object> parts = new ArrayList<>(List.of(suffix));
    List<String> forms = new ArrayList<>();
    for (String form : template.replace("%", "%%").replace("@", "%1$s").split(" ~ ", -1)) {
      StringBuilder numbered = new StringBuilder();
      Matcher operand = OPERAND.matcher(form);
      for (int place = 2; operand.find(); place++) {
        char initial = operand.group(1).charAt(0);
        if (forms.isEmpty()) {
          parts.add(operands.apply(initial == 'X' ? any : Type.ofInitial(initial)));
        }
        operand.appendReplacement(numbered, "%" + place + "\\$s");
      }
      forms.add(operand.appendTail(numbered).toString());
    }
    return Text.of(String.join(" ~ ", forms), parts.toArray());
  }
}
