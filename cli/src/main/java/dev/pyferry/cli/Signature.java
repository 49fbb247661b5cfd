package dev.pyferry.cli;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The value of {@code --signature}, such as {@code price(long, decimal(10,2)) -> double}. Either part may be left out. */
record Signature(
        String function, List<String> parameters, @Nullable String returns) {
    static final class Parser implements ITypeConverter<Signature> {
        private static final Pattern FORM = Pattern.compile("(?U)\\s*(\\w+)\\s*(?:\\((.*?)\\))?\\s*(?:->(.+))?");

        /**
         * Matches a comma outside brackets. It may split a type with brackets in brackets wrongly, but such a type is
         * nested, and is refused anyway.
         */
        private static final Pattern COMMA = Pattern.compile(",(?![^()<>]*[)>])");

        @Override
        public Signature convert(String text) {
            Matcher parts = FORM.matcher(text);
            if (!parts.matches()) {
                throw new TypeConversionException(
                        "'" + text + "' is not a signature, such as f(long, string) -> double");
            }
            String types = parts.group(2);
            return new Signature(
                    parts.group(1),
                    types == null || types.isBlank() ? List.of() : List.of(COMMA.split(types, -1)),
                    parts.group(3));
        }
    }
}
