// </script><script>document.title = "ran"</script> <img src=x onerror="document.title = 'ran'">
#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    puts("<b id=\"injected\">&amp;</b> \033[2J \357\277\277");
    assert(strlen("</script><!-- '\"> ]]> [a](b) {0} \\") == 0);
}
