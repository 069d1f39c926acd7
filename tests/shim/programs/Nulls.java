/** The JVM turns SIGSEGV into exceptions. Its agent has used the GPU by the time this runs. */
public class Nulls {
    static int length(String text) {
        return text.length();
    }

    public static void main(String[] arguments) {
        int caught = 0;
        for (int i = 0; i < 200000; i++) {
            try {
                length(i % 50000 == 49999 ? null : "text");
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        System.out.println(caught);
    }
}
